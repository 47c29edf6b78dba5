import { expect } from '@playwright/test';

export const getGrid = (page) => page.getByRole('treegrid', { name: 'Field mapping' });

/** Returns the row of the source field `from`. The row must be in the viewport, because the grid is virtualized. */
export const getFieldRow = (page, from) => getGrid(page).locator(`.grid-body [data-field="${from}"]`);

export const getTargetNameCell = (page, from) => getFieldRow(page, from).locator('.cell-target > .mono');

export const getInspector = (page) => page.getByRole('complementary', { name: 'Inspector' });

export const getSearchBox = (page) => page.getByRole('searchbox', { name: 'Search fields' });

export const getStatusCounts = (page) => page.getByRole('group', { name: 'Fields by status' });

export const waitForSample = (page) => expect(page.getByText(/^Sample of [\d,]+ rows?$/)).toBeVisible();

/** Selects `option` in the drop-down list whose accessible name ends with `label`. */
export async function selectOption(scope, label, option) {
  await scope.getByRole('button', { name: new RegExp(`${label}$`) }).click();
  await (scope.page?.() ?? scope).getByRole('option', { name: option }).first().click();
}

/** Returns the rendered field names that are truncated with an ellipsis. */
export const listTruncatedNames = (page) =>
  getGrid(page)
    .locator('.grid-body :is(.cell-source, .cell-target) > .mono, .grid-body .truncated-name > span')
    .evaluateAll((names) =>
      names.filter((name) => name.scrollWidth > name.clientWidth).map((name) => name.textContent),
    );
