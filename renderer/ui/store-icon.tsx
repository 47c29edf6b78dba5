import { Icon } from 'lucide-react';
import { connectorDefinitions } from '#shared/connectors/registry.ts';
import type { StoreKind } from '#shared/model/store-kind.ts';

export function StoreIcon({ store }: { store: StoreKind }) {
  const { path, color } = connectorDefinitions[store].icon;
  return <Icon aria-hidden iconNode={[['path', { d: path, key: store }]]} style={{ color }} strokeWidth={2.25} />;
}
