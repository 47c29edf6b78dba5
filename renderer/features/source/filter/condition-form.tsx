import { Plus, X } from 'lucide-react';
import { useMemo, useState } from 'react';
import { Form } from 'react-aria-components';
import { formatFieldName } from '#shared/mapping/source-tree.ts';
import type { FilterCondition } from '#shared/model/filter.ts';
import { isTime } from '#shared/model/logical-type.ts';
import { Button, IconButton } from '#renderer/ui/button.tsx';
import { TextField } from '#renderer/ui/field.tsx';
import { useT } from '#renderer/ui/localization.ts';
import { ComboBox, Select } from '#renderer/ui/select.tsx';
import { ConditionFooter } from './condition-footer.tsx';
import {
  canCombineOperators,
  isListOperator,
  isNullOperator,
  listTermOperators,
  type Term,
  type TermOperator,
  toCondition,
  toTerms,
} from './condition-terms.ts';
import { type FilterField, findFilterField } from './filter-fields.ts';
import { useSuggestions, ValuePicker } from './value-picker.tsx';

export interface ConditionFormProps {
  fields: FilterField[];
  /** The condition to edit, or undefined for a new condition. `index` is its index in the filter. */
  condition?: FilterCondition;
  index: number;
  onApply: (condition: FilterCondition) => void;
  onCancel: () => void;
}

/** Edits the field, the operators and the values of one condition. */
export function ConditionForm({ fields, condition, index, onApply, onCancel }: ConditionFormProps) {
  const t = useT();
  const [fieldName, setFieldName] = useState(condition ? formatFieldName(condition.field) : '');
  const [terms, setTerms] = useState<Term[]>(condition ? toTerms(condition) : []);
  const field = findFilterField(fields, fieldName);
  const operators = listTermOperators(field?.valueType);
  const displayedTerms: Term[] = terms.length > 0 ? terms : [{ operator: operators[0]!, values: [] }];
  const suggestions = useSuggestions(field, index);
  const fieldOptions = useMemo(
    () => fields.map(({ id, name, typeName }) => ({ id, label: name, hint: typeName.slice(0, 24) })),
    [fields],
  );
  const editedCondition = fieldName ? toCondition(field?.conditionField ?? fieldName, displayedTerms) : undefined;

  function changeFieldName(name: string): void {
    setFieldName(name);
    // The values of one field are meaningless for another. A field that the source lacks keeps them while it is corrected.
    if (field && findFilterField(fields, name) !== field) setTerms([]);
  }
  const setTerm = (termIndex: number, term: Term) => setTerms(displayedTerms.with(termIndex, term));
  const isAvailable = (operator: TermOperator, termIndex: number) =>
    displayedTerms.every(
      (other, otherIndex) => otherIndex === termIndex || canCombineOperators(operator, other.operator),
    );
  const isLowerBound = displayedTerms.length === 1 && ['gt', 'gte'].includes(displayedTerms[0]!.operator);
  return (
    <Form
      className="condition-form stack"
      onSubmit={(event) => {
        event.preventDefault();
        if (editedCondition) onApply(editedCondition);
      }}
    >
      <ComboBox
        mono
        autoFocus={!condition}
        label={t('data.field')}
        placeholder={t('data.field.placeholder')}
        options={fieldOptions}
        value={fieldName}
        onChange={changeFieldName}
      />
      {displayedTerms.map(({ operator, values }, termIndex) => (
        <div key={termIndex} className="condition-term">
          <div className="row">
            <Select
              className={isListOperator(operator) || isNullOperator(operator) ? 'grow' : 'term-operator'}
              aria-label={t('data.operator')}
              options={[...new Set([...operators, operator])].map((id) => ({
                id,
                label: t(`data.operator.${id}`),
                isDisabled: !isAvailable(id, termIndex),
              }))}
              value={operator}
              onChange={(id) =>
                setTerm(termIndex, { operator: id, values: isListOperator(id) ? values : values.slice(0, 1) })
              }
            />
            {!isListOperator(operator) && !isNullOperator(operator) && (
              <TextField
                mono
                className="grow"
                aria-label={t('data.value')}
                placeholder={field && isTime(field.valueType) ? 'today-7d' : t('data.value')}
                value={values[0] ?? ''}
                onChange={(text) => setTerm(termIndex, { operator, values: text ? [text] : [] })}
              />
            )}
            {displayedTerms.length > 1 && (
              <IconButton
                icon={X}
                label={t('data.removeTerm')}
                onPress={() => setTerms(terms.toSpliced(termIndex, 1))}
              />
            )}
          </div>
          {isListOperator(operator) && (
            <ValuePicker
              key={`${field?.id}:${displayedTerms.length}`}
              {...suggestions}
              field={field}
              initialValues={values}
              onChange={(nextValues) => setTerm(termIndex, { operator, values: nextValues })}
            />
          )}
          {operator === 'isNot' && <p className="small faint">{t('data.nullHint')}</p>}
          {(operator === 'contains' || operator === 'startsWith') && (
            <p className="small faint">{t('data.textHint')}</p>
          )}
        </div>
      ))}
      {isLowerBound && (
        <Button
          variant="link"
          size="small"
          icon={Plus}
          onPress={() => setTerms([...displayedTerms, { operator: 'lt', values: [] }])}
        >
          {t('data.addUpperBound')}
        </Button>
      )}
      <ConditionFooter condition={editedCondition} index={index} onCancel={onCancel} />
    </Form>
  );
}
