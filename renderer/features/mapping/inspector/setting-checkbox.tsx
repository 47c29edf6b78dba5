import { type ComponentProps, useId } from 'react';
import { Checkbox } from '#renderer/ui/field.tsx';

/** A checkbox with one line of `help` below its label. */
export function SettingCheckbox({ help, ...props }: ComponentProps<typeof Checkbox> & { help: string }) {
  const helpId = useId();
  return (
    <div className="setting-checkbox">
      <Checkbox {...props} aria-describedby={helpId} />
      <p id={helpId} className="field-hint">
        {help}
      </p>
    </div>
  );
}
