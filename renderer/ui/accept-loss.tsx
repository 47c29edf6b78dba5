import { Button } from './button.tsx';
import { useT } from './localization.ts';

interface AcceptLossProps {
  /** The loss code, as returned by `getLossCode`. */
  code: string;
  isAccepted: boolean;
  onChange: (code: string, isAccepted: boolean) => void;
}

/** Shows a loss's code, with a button that accepts it or withdraws the acceptance. */
export function AcceptLoss({ code, isAccepted, onChange }: AcceptLossProps) {
  const t = useT();
  return (
    <div className="accept-loss">
      <Button size="small" onPress={() => onChange(code, !isAccepted)}>
        {t(isAccepted ? 'editor.loss.withdraw' : 'editor.loss.accept')}
      </Button>
      <code className="small muted">{code}</code>
    </div>
  );
}
