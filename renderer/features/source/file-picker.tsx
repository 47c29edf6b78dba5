import { FolderOpen } from 'lucide-react';
import { Button } from 'react-aria-components';
import { getFileName } from '#shared/connectors/local-paths.ts';
import type { Side } from '#shared/job/job-schema.ts';
import { runInBackground } from '#renderer/state/app-store.ts';
import { chooseJobDataFile } from '#renderer/state/data-files.ts';
import { useT } from '#renderer/ui/localization.ts';
import { Tooltip } from '#renderer/ui/tooltip.tsx';

/** Shows the file name of one `side` of the job, and opens the native dialog that changes it. */
export function FilePicker({ side, path }: { side: Side; path: string }) {
  const t = useT();
  const text = getFileName(path) || t('editor.chooseFile');
  return (
    <Tooltip text={path || text}>
      <Button
        className="control route-file grow"
        aria-label={t(`editor.${side}.file`, { name: text })}
        onPress={() => runInBackground(chooseJobDataFile(side))}
      >
        <span className={path ? 'mono truncate grow' : 'faint truncate grow'}>{text}</span>
        <FolderOpen aria-hidden />
      </Button>
    </Tooltip>
  );
}
