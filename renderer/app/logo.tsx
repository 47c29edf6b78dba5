/** Renders the application logo: a hexagon that contains an arrow. */
export function Logo({ size = 18 }: { size?: number }) {
  return (
    <svg width={size} height={size} viewBox="0 0 24 24" strokeLinejoin="round" strokeLinecap="round" aria-hidden>
      <path d="M12 2 20.7 7v10L12 22l-8.7-5V7z" fill="var(--accent)" stroke="var(--accent)" strokeWidth="3" />
      <path d="M7.5 12h9m-3.5-3.8 3.8 3.8-3.8 3.8" fill="none" stroke="var(--on-accent)" strokeWidth="2" />
    </svg>
  );
}
