import { LoaderCircle } from 'lucide-react';
import './status.css';

/** A loading indicator that is hidden from screen readers. Render a text label next to it. */
export function Spinner() {
  return <LoaderCircle className="spinner" aria-hidden />;
}
