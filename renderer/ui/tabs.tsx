import type { ReactNode } from 'react';
import { Tabs as AriaTabs, Tab, TabList, TabPanel } from 'react-aria-components';
import './tabs.css';

interface TabsProps<Id extends string> {
  label: string;
  tabs: readonly { id: Id; label: ReactNode; content: ReactNode }[];
  value: Id;
  onChange: (id: Id) => void;
  /** Controls rendered at the right of the tab bar. */
  actions?: ReactNode;
}

/** A tab container that fills its parent's height. Only the content of the selected tab is mounted. */
export function Tabs<Id extends string>({ label, tabs, value, onChange, actions }: TabsProps<Id>) {
  return (
    <AriaTabs className="tabs" selectedKey={value} onSelectionChange={(id) => onChange(id as Id)}>
      <div className="tab-bar row">
        <TabList className="tab-list" aria-label={label}>
          {tabs.map((tab) => (
            <Tab key={tab.id} id={tab.id} className="tab">
              {tab.label}
            </Tab>
          ))}
        </TabList>
        {actions}
      </div>
      {tabs.map((tab) => (
        <TabPanel key={tab.id} id={tab.id} className="tab-panel">
          {tab.content}
        </TabPanel>
      ))}
    </AriaTabs>
  );
}
