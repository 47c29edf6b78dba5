import type { CSSProperties } from 'react';
import type { Connection } from '#shared/model/connection.ts';
import { useT } from './localization.ts';
import './production-badge.css';

export const PRODUCTION_COLORS = {
  red: '#c9303a',
  orange: '#b85400',
  purple: '#8647c9',
  blue: '#2468d4',
  green: '#1b7d41',
} as const;

export function ProductionBadge({ connection }: { connection?: Connection }) {
  const t = useT();
  if (!connection?.production) return null;
  const style = { '--mark': connection.colour ?? PRODUCTION_COLORS.red } as CSSProperties;
  return (
    <span className="badge production-badge" style={style} title={t('connection.production')}>
      {t('connection.productionMark')}
    </span>
  );
}
