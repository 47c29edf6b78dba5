import { RotateCw } from 'lucide-react';
import { useEffect, useState } from 'react';
import { IconButton } from './button.tsx';
import { useFormat, useT } from './localization.ts';

const MINUTE_MS = 60_000;
const UPDATE_INTERVAL_MS = 15_000;

interface SampleAgeProps {
  sampledAtMs: number;
  isRefreshing: boolean;
  onRefresh: () => void;
}

/** Shows how long ago a sample was read, and the button that reads it again. */
export function SampleAge({ sampledAtMs, isRefreshing, onRefresh }: SampleAgeProps) {
  const t = useT();
  const format = useFormat();
  const [nowMs, setNowMs] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNowMs(Date.now()), UPDATE_INTERVAL_MS);
    return () => clearInterval(timer);
  }, []);
  const minutes = Math.floor((nowMs - sampledAtMs) / MINUTE_MS);
  return (
    <>
      <span className="small faint truncate" title={format.dateTime(sampledAtMs)}>
        {minutes < 1
          ? t('data.age.now')
          : minutes < 120
            ? t('data.age.minutes', { minutes })
            : t('data.age.hours', { hours: Math.floor(minutes / 60) })}
      </span>
      <IconButton size="small" icon={RotateCw} label={t('data.refresh')} isPending={isRefreshing} onPress={onRefresh} />
    </>
  );
}
