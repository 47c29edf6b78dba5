import type { ReactNode } from 'react';
import { Button } from './button.tsx';
import { DialogFrame } from './dialog-frame.tsx';
import { useT } from './localization.ts';

interface ConfirmDialogProps {
  title: string;
  /** The label of the confirm button. */
  confirmLabel: string;
  onConfirm: () => void;
  /** Called on cancellation, and also after `onConfirm`. */
  onClose: () => void;
  /** An additional button that continues without losing data. */
  alternativeButton?: ReactNode;
  children: ReactNode;
}

/** Confirms an irreversible action. The cancel button has the initial focus. */
export function ConfirmDialog({
  title,
  confirmLabel,
  onConfirm,
  onClose,
  alternativeButton,
  children,
}: ConfirmDialogProps) {
  const t = useT();
  const footer = (
    <>
      <Button autoFocus onPress={onClose}>
        {t('ui.back')}
      </Button>
      <Button
        variant="danger"
        onPress={() => {
          onConfirm();
          onClose();
        }}
      >
        {confirmLabel}
      </Button>
      {alternativeButton}
    </>
  );
  return (
    <DialogFrame title={title} width={440} onClose={onClose} footer={footer}>
      <p className="muted">{children}</p>
    </DialogFrame>
  );
}
