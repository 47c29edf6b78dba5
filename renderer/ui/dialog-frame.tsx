import { X } from 'lucide-react';
import type { ReactNode, SyntheticEvent } from 'react';
import { Dialog as AriaDialog, Form, Heading, Modal, ModalOverlay } from 'react-aria-components';
import { Button } from './button.tsx';
import { useT } from './localization.ts';
import './overlay.css';

export interface DialogFrameProps {
  title: string;
  /** Called on Escape and by the close button. */
  onClose: () => void;
  /** Called when the user presses Enter in a field, or a footer button of type `submit`. */
  onSubmit?: () => void;
  footer?: ReactNode;
  width?: number;
  children: ReactNode;
}

const TEXT_INPUT_SELECTOR = 'textarea, [contenteditable], input:not([type=checkbox], [type=radio], [type=search])';

/** The markup of a modal dialog. `onTextInput` is called when text is typed or pasted in one of its own inputs. */
export function DialogFrame(props: DialogFrameProps & { onTextInput?: () => void }) {
  const { title, onClose, onSubmit, onTextInput, footer, width = 480, children } = props;
  const t = useT();
  function handleInput({ target, currentTarget }: SyntheticEvent<HTMLElement>): void {
    const input = (target as Element).closest(TEXT_INPUT_SELECTOR);
    if (currentTarget.contains(input)) onTextInput?.();
  }
  return (
    <ModalOverlay isOpen onOpenChange={onClose} className="dialog-overlay">
      <Modal className="dialog-frame" style={{ width }}>
        <AriaDialog className="dialog">
          <div className="dialog-title row">
            <Heading slot="title" className="grow truncate">
              {title}
            </Heading>
            <Button variant="quiet" icon={X} aria-label={t('ui.close')} data-icon-only onPress={onClose} />
          </div>
          <Form
            validationBehavior="aria"
            onSubmit={(event) => {
              event.preventDefault();
              // React events bubble through portals, so this event would also submit a parent dialog.
              event.stopPropagation();
              onSubmit?.();
            }}
          >
            {/* A code editor handles a paste itself, and dispatches no input event. */}
            <div className="dialog-body stack" onInput={handleInput} onPasteCapture={handleInput}>
              {children}
            </div>
            {footer && <div className="dialog-footer row">{footer}</div>}
          </Form>
        </AriaDialog>
      </Modal>
    </ModalOverlay>
  );
}
