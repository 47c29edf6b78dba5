import { type CellState, type Column, ColumnBuilder, NULL, VALUE } from '#shared/model/batch.ts';
import { isNested, type LogicalType } from '#shared/model/logical-type.ts';
import { formatPath, type Path } from '#shared/model/path.ts';
import { InvalidValueError } from '#shared/values/cast.ts';
import {
  forEachElement,
  forEachMember,
  NULL_START,
  OPEN_ARRAY,
  OPEN_OBJECT,
  readString,
} from '#shared/values/json-scan.ts';
import { selectJsonEncoder } from '#shared/values/json-write.ts';
import type { MemberTransforms } from '../mapping.ts';
import type { ColumnStep, RejectValue } from './cast-column.ts';
import { compileTransform, getTypeAfterTransform, type StepOptions } from './transforms.ts';

function replaceMemberType(type: LogicalType, path: Path, memberType: LogicalType): LogicalType {
  if (path.length === 0) return memberType;
  if (type.kind === 'array') return { ...type, element: replaceMemberType(type.element, path, memberType) };
  if (type.kind !== 'struct') return type;
  const members = type.members.map((member) =>
    member.name === path[0] ? { ...member, type: replaceMemberType(member.type, path.slice(1), memberType) } : member,
  );
  return { ...type, members };
}

const getResultType = ({ type, transforms }: MemberTransforms) => transforms.reduce(getTypeAfterTransform, type);

export const getTypeAfterMemberTransforms = (type: LogicalType, members: MemberTransforms[] = []): LogicalType =>
  members.reduce((result, member) => replaceMemberType(result, member.path, getResultType(member)), type);

/**
 * Returns a column with one cell for each occurrence of the member at `path` in the JSON values of `column`, in order,
 * and the row that contains each occurrence. The cells reference the data of `column`.
 */
export function collectMemberValues(
  column: Column,
  path: Path,
  rejectValue: RejectValue,
): { values: Column; rows: number[] } {
  const { data } = column;
  const [rows, starts, ends]: [number[], number[], number[]] = [[], [], []];

  function visitValue(row: number, offset: number, name: string): void {
    if (data[offset] === OPEN_ARRAY) forEachElement(data, offset, (start) => visitValue(row, start, name));
    if (data[offset] !== OPEN_OBJECT) return;
    forEachMember(data, offset, (keyStart, keyEnd, start, end) => {
      // A key of a document may contain several segments of the path, as `a.b` does.
      const key = readString(data, keyStart, keyEnd);
      if (name.startsWith(`${key}.`)) visitValue(row, start, name.slice(key.length + 1));
      else if (key === name) {
        rows.push(row);
        starts.push(start);
        ends.push(end);
      } else if (key.startsWith(`${name}.`))
        rejectValue(row, new InvalidValueError('value.member-has-members', { name: formatPath(path) }));
    });
  }

  column.states.forEach((state, row) => state === VALUE && visitValue(row, column.starts[row]!, path.join('.')));
  const values: Column = {
    form: 'json',
    data,
    starts: Uint32Array.from(starts),
    ends: Uint32Array.from(ends),
    states: Uint8Array.from(starts, (start) => (data[start] === NULL_START ? NULL : VALUE)),
    hasPlainStrings: false,
  };
  return { values, rows };
}

/** Compiles a step that replaces each occurrence of a member, in objects or arrays of objects, with its transformed value. */
export function compileMemberTransforms(member: MemberTransforms, options: StepOptions): ColumnStep {
  let { type } = member;
  const steps = member.transforms.map((transform) => {
    const step = compileTransform(type, transform, options);
    type = getTypeAfterTransform(type, transform);
    return step;
  });
  const writeJson = isNested(type) ? undefined : selectJsonEncoder(type);

  return (column, rejectValue) => {
    const rejectedRows = new Set<number>();
    const rejectRow: RejectValue = (row, error) => {
      rejectedRows.add(row);
      rejectValue(row, error);
    };
    const { values, rows } = collectMemberValues(column, member.path, rejectRow);
    const rejectMember: RejectValue = (index, error) => {
      error.memberPath.unshift(...member.path);
      rejectRow(rows[index]!, error);
    };
    const results = steps.reduce((input, step) => step(input, rejectMember, []), values);
    const builder = new ColumnBuilder(column.states.length);
    const { out } = builder;
    let index = 0;
    column.states.forEach((state, row) => {
      let offset = column.starts[row]!;
      for (; rows[index] === row; offset = values.ends[index++]!) {
        out.writeBytes(column.data, offset, values.starts[index]);
        const [start, end] = [results.starts[index]!, results.ends[index]!];
        if (results.states[index] !== VALUE) out.writeText('null');
        else if (writeJson) writeJson(results.data, start, end, out);
        else out.writeBytes(results.data, start, end);
      }
      if (state === VALUE) out.writeBytes(column.data, offset, column.ends[row]);
      builder.finishCell(row, rejectedRows.has(row) ? NULL : (state as CellState));
    });
    return { ...builder.build(), form: column.form };
  };
}
