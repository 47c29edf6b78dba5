import { FolderOpen, X } from 'lucide-react';
import { createContext, use } from 'react';
import type { SecretName } from '#shared/model/connection.ts';
import { runInBackground } from '#renderer/state/app-store.ts';
import { callRpc } from '#renderer/state/rpc.ts';
import { IconButton } from '#renderer/ui/button.tsx';
import { TextField } from '#renderer/ui/field.tsx';
import { useT } from '#renderer/ui/localization.ts';
import type { ConnectionForm, validateForm, TextFieldName } from './connection-form.ts';

interface FormState {
  form: ConnectionForm;
  updateForm: (updater: (form: ConnectionForm) => ConnectionForm) => void;
  problems: ReturnType<typeof validateForm>;
}

export const FormContext = createContext<FormState | undefined>(undefined);

export const useForm = (): FormState => use(FormContext)!;

interface FormTextFieldProps {
  name: TextFieldName;
  placeholder?: string;
  hint?: string;
  /** If true, the field has a button that opens a file picker. */
  hasFilePicker?: boolean;
}

export function FormTextField({ name, hasFilePicker, ...props }: FormTextFieldProps) {
  const t = useT();
  const { form, updateForm, problems } = useForm();
  const setValue = (value: string) =>
    updateForm((current) => ({ ...current, texts: { ...current.texts, [name]: value } }));
  const chooseFile = () => runInBackground(callRpc('chooseFile', {}).then((path) => path && setValue(path)));
  return (
    <TextField
      {...props}
      label={t(`connection.field.${name}`)}
      value={form.texts[name] ?? ''}
      onChange={setValue}
      error={problems[name] && t(problems[name])}
      suffix={
        hasFilePicker && (
          <IconButton size="small" icon={FolderOpen} label={t('connection.browse')} onPress={chooseFile} />
        )
      }
    />
  );
}

/**
 * An input for the secret `name`. A saved secret is never displayed: the placeholder names its source, and new input
 * replaces the secret.
 */
export function FormSecretField({ name }: { name: SecretName }) {
  const t = useT();
  const { form, updateForm } = useForm();
  const source = form.secretSources[name];
  const sourceLabel =
    typeof source === 'object'
      ? t('secret.source.outside', { place: 'env' in source ? `$${source.env}` : source.file })
      : source && t(`secret.source.${source}`);
  const clearSecret = () =>
    updateForm((current) => ({ ...current, secretSources: { ...current.secretSources, [name]: undefined } }));
  return (
    <TextField
      type="password"
      label={t(`secret.name.${name}`)}
      placeholder={sourceLabel}
      value={form.enteredSecrets[name] ?? ''}
      onChange={(value) =>
        updateForm((current) => ({ ...current, enteredSecrets: { ...current.enteredSecrets, [name]: value } }))
      }
      suffix={source && <IconButton size="small" icon={X} label={t('secret.clear')} onPress={clearSecret} />}
    />
  );
}
