import { type ReactNode, useState } from 'react';
import { Dialog as AriaDialog, Popover as AriaPopover } from 'react-aria-components';
import { ConfirmDialog } from './confirm-dialog.tsx';
import { DialogFrame, type DialogFrameProps } from './dialog-frame.tsx';
import { useT } from './localization.ts';
import './overlay.css';

interface DialogProps extends DialogFrameProps {
  /** Whether closing the dialog would lose the user's work. By default, it is true once text is typed or pasted. */
  isEdited?: boolean;
  /** Replaces the default text of the confirmation. */
  discardPrompt?: { title: string; text: string };
}

/**
 * A modal dialog that is open while it is mounted. While it is edited, Escape and the close button require a
 * confirmation, because Escape also closes a completion list and may be pressed twice by accident.
 */
export function Dialog({ isEdited, discardPrompt, onClose, children, ...frameProps }: DialogProps) {
  const t = useT();
  const [hasTextInput, setHasTextInput] = useState(false);
  const [isConfirmingDiscard, setIsConfirmingDiscard] = useState(false);
  return (
    <DialogFrame
      {...frameProps}
      onClose={(isEdited ?? hasTextInput) ? () => setIsConfirmingDiscard(true) : onClose}
      onTextInput={() => setHasTextInput(true)}
    >
      {children}
      {isConfirmingDiscard && (
        <ConfirmDialog
          title={discardPrompt?.title ?? t('ui.discardTitle')}
          confirmLabel={t('jobs.leave')}
          onConfirm={onClose}
          onClose={() => setIsConfirmingDiscard(false)}
        >
          {discardPrompt?.text ?? t('ui.discardText')}
        </ConfirmDialog>
      )}
    </DialogFrame>
  );
}

/** A popover dialog. Render it after the trigger button, inside a `DialogTrigger`. */
export function Popover({ label, width, children }: { label: string; width?: number; children: ReactNode }) {
  return (
    <AriaPopover className="popover" placement="bottom start" offset={4} style={{ width }}>
      <AriaDialog className="popover-body stack" aria-label={label}>
        {children}
      </AriaDialog>
    </AriaPopover>
  );
}
