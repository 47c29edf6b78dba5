import { Radio, RadioGroup } from 'react-aria-components';
import { getConnectionDefinition } from '#shared/connectors/registry.ts';
import { Collapsible } from '#renderer/ui/collapsible.tsx';
import { Checkbox } from '#renderer/ui/field.tsx';
import { useT } from '#renderer/ui/localization.ts';
import { PRODUCTION_COLORS } from '#renderer/ui/production-badge.tsx';
import { Select } from '#renderer/ui/select.tsx';
import type { TextFieldName } from './connection-form.ts';
import { FormSecretField, FormTextField, useForm } from './form-fields.tsx';

export function AuthSection({ defaultName }: { defaultName: string }) {
  const t = useT();
  const { form, updateForm } = useForm();
  return (
    <div className="form-grid">
      <FormTextField name="name" placeholder={defaultName} />
      <Select
        label={t('connection.login')}
        options={getConnectionDefinition(form.store).authMethods.map((id) => ({
          id,
          label: t(`connection.login.${id}`),
        }))}
        value={form.authMethod}
        onChange={(authMethod) => updateForm((current) => ({ ...current, authMethod }))}
      />
      {form.authMethod === 'password' && (
        <>
          <FormTextField name="user" placeholder={t('connection.optional')} />
          <FormSecretField name="password" />
        </>
      )}
      {form.authMethod === 'apiKey' && <FormSecretField name="apiKey" />}
      {(form.authMethod === 'password' || form.authMethod === 'apiKey') && (
        <AlwaysPromptCheckbox name={form.authMethod} />
      )}
      {form.authMethod === 'kerberos' && (
        <>
          <FormTextField name="principal" placeholder={t('connection.currentTicket')} />
          <FormTextField name="keytab" hasFilePicker placeholder={t('connection.optional')} />
        </>
      )}
      {form.authMethod === 'aws' && (
        <>
          <FormTextField name="awsRegion" placeholder="eu-west-1" hint={t('connection.awsHint')} />
          <FormTextField name="awsService" placeholder="es" />
        </>
      )}
    </div>
  );
}

/** Sets the source of the secret `name` to `ask`. It is rendered only if that secret is neither entered nor saved. */
function AlwaysPromptCheckbox({ name }: { name: 'password' | 'apiKey' }) {
  const t = useT();
  const { form, updateForm } = useForm();
  const source = form.secretSources[name];
  if (form.enteredSecrets[name] || (source && source !== 'ask') || (name === 'password' && !form.texts.user))
    return null;
  const setAlwaysPrompt = (shouldPrompt: boolean) =>
    updateForm((current) => ({
      ...current,
      secretSources: { ...current.secretSources, [name]: shouldPrompt ? 'ask' : undefined },
    }));
  return (
    <div className="form-second-column">
      <Checkbox isSelected={source === 'ask'} onChange={setAlwaysPrompt}>
        {t('secret.alwaysAsk')}
      </Checkbox>
    </div>
  );
}

export function SafetySection() {
  const t = useT();
  const { form, updateForm } = useForm();
  return (
    <div className="row form-safety">
      <Checkbox
        isSelected={form.readOnly ?? false}
        onChange={(readOnly) => updateForm((current) => ({ ...current, readOnly }))}
      >
        {t('connection.readOnly')}
      </Checkbox>
      <Checkbox
        isSelected={form.production ?? false}
        onChange={(production) => updateForm((current) => ({ ...current, production }))}
      >
        {t('connection.production')}
      </Checkbox>
      {form.production && (
        <RadioGroup
          className="row"
          orientation="horizontal"
          aria-label={t('connection.colour')}
          value={form.colour ?? PRODUCTION_COLORS.red}
          onChange={(colour) => updateForm((current) => ({ ...current, colour }))}
        >
          {(Object.keys(PRODUCTION_COLORS) as (keyof typeof PRODUCTION_COLORS)[]).map((name) => (
            <Radio
              key={name}
              className="swatch"
              value={PRODUCTION_COLORS[name]}
              aria-label={t(`connection.colour.${name}`)}
              style={{ color: PRODUCTION_COLORS[name] }}
            />
          ))}
        </RadioGroup>
      )}
    </div>
  );
}

/** Renders the TLS, SSH, proxy and staging sections. Each section is initially collapsed unless it has a value. */
export function AdvancedSections() {
  const t = useT();
  const { form } = useForm();
  const hasAnyValue = (...names: TextFieldName[]) => names.some((name) => form.texts[name]);
  return (
    <div className="form-advanced">
      <Collapsible title={t('connection.tls')} defaultExpanded={hasAnyValue('ca', 'clientCertificate')}>
        <div className="form-grid">
          <FormTextField name="ca" hasFilePicker placeholder="PEM, PKCS12, JKS" />
          <FormSecretField name="trustStorePassword" />
          <FormTextField name="clientCertificate" hasFilePicker placeholder="PEM, PKCS12" />
          <FormTextField name="clientKey" hasFilePicker placeholder={t('connection.optional')} />
          <FormSecretField name="keyPassword" />
        </div>
      </Collapsible>
      <Collapsible title={t('connection.ssh')} defaultExpanded={hasAnyValue('sshHost')}>
        <div className="form-grid">
          <FormTextField name="sshHost" placeholder="bastion.example.com" />
          <FormTextField name="sshPort" placeholder="22" />
          <FormTextField name="sshUser" />
          <FormSecretField name="sshPassword" />
          <FormTextField name="sshKeyFile" hasFilePicker placeholder={t('connection.optional')} />
          <FormTextField name="sshHostKey" placeholder="SHA256:…" hint={t('connection.hostKeyHint')} />
        </div>
      </Collapsible>
      <Collapsible title={t('connection.proxy')} defaultExpanded={hasAnyValue('proxy')}>
        <div className="form-grid">
          <FormTextField name="proxy" placeholder="http://user@proxy.example.com:3128" />
          <FormSecretField name="proxyPassword" />
        </div>
      </Collapsible>
      {getConnectionDefinition(form.store).usesStaging && (
        <Collapsible title={t('connection.staging')} defaultExpanded={hasAnyValue('staging')}>
          <FormTextField
            name="staging"
            placeholder="webhdfs://namenode:9870/user/ana/forager-staging"
            hint={t('connection.stagingHint')}
          />
        </Collapsible>
      )}
    </div>
  );
}
