import * as fc from 'fast-check';

// Generates rows and filters, and evaluates the filters without Forager's code.

export const TIMEZONE = 'America/New_York';

const TEXTS = [
  ...['FAILED', 'failed', 'FAIL', 'FAILED ', ' FAILED', 'FAILED at the payment gateway', 'OK', 'OR', '', '10', '9'],
  ...["o'brien", '"q" \\', 'a*', 'a?c', 'abc', '100%_', '${x}', '{!lucene}*:*', 'é', '北京', '🐝', '～', 'a\tb'],
];
const INSTANTS = [
  ...['1969-12-31T23:59:59.5Z', '2024-03-01T00:00:00Z', '2024-03-01T04:59:59.999Z', '2024-03-01T05:00:00Z'],
  ...['2024-03-01T05:00:00.001Z', '2024-03-10T06:59:59Z', '2024-03-10T07:00:00Z', '2024-07-01T04:00:00Z'],
];
const NANO_INSTANTS = ['00Z', '00.000000001Z', '00.000999999Z', '00.001Z'].map((end) => `2024-03-01T05:00:${end}`);
const TIME_OPERANDS = ['2024-03-01', '2024-03-10 03:00:00', '2024-03-01T13:00:00+08:00', '1500-01-01', 'today-1d'];

/** `values` are stored, and `operands` are only compared. */
export const FIELDS = {
  status: { kind: 'text', values: TEXTS, operands: ['A', 'gateway', '*', '%', '_', '\\', ' '] },
  title: { kind: 'text', values: TEXTS, operands: ['payment', 'F'] },
  code: { kind: 'text', values: ['ab', 'AB', 'abcd', ' a'], operands: ['ab ', 'abcde', 'a', 'b'] },
  region: { kind: 'text', values: ['eu', 'us'], operands: ['EU', 'e', '__HIVE_DEFAULT_PARTITION__'] },
  big: {
    kind: 'number',
    values: ['-9223372036854775808', '-1', '0', '9007199254740992', '9007199254740993', '9223372036854775807'],
    operands: ['-0.5', '9007199254740992.5', '9223372036854775808', '-99999999999999999999'],
  },
  small: { kind: 'number', values: ['-128', '-1', '0', '9', '10', '127'], operands: ['9.5', '128', '-1000', '10.00'] },
  amount: {
    kind: 'number',
    values: ['-0.01', '0', '1.5', '1.51', '12345678901234567.88', '12345678901234567.89'],
    operands: ['1.505', '1.50', '12345678901234567.885', '100000000000000000000'],
  },
  ratio: {
    kind: 'number',
    values: ['-2.5', '0', '0.1', '0.3', '1000.5'],
    operands: ['0.100000001', '0.099999999', '1'],
  },
  paid: { kind: 'boolean', values: ['true', 'false'], operands: [] },
  day: { kind: 'date', values: ['2024-02-29', '2024-03-01', '2024-03-10'], operands: TIME_OPERANDS },
  at: { kind: 'instant', values: INSTANTS, operands: [...TIME_OPERANDS, ...NANO_INSTANTS] },
  nanos: { kind: 'instant', values: NANO_INSTANTS, operands: TIME_OPERANDS },
  tags: { kind: 'text', isArray: true, values: ['web', 'WEB', 'app', 'a very long tag'], operands: ['a', 'long'] },
  sizes: { kind: 'number', isArray: true, values: ['1', '5', '20'], operands: ['4', '10'] },
  'user.city': { kind: 'text', values: ['Paris', 'paris', 'Rome'], operands: ['P'] },
  'items.quantity': { kind: 'number', isArray: true, values: ['1', '5', '20'], operands: ['4', '10'] },
};

/** Returns rows whose values are text, arrays of text, or null. */
export async function generateRows(rowCount, seed) {
  const toArbitrary = ({ values, isArray }) =>
    fc.option(isArray ? fc.array(fc.constantFrom(...values), { maxLength: 3 }) : fc.constantFrom(...values));
  const row = fc.record(Object.fromEntries(Object.entries(FIELDS).map(([name, field]) => [name, toArbitrary(field)])));
  return (await fc.sample(fc.noBias(row), { numRuns: rowCount, seed })).map((values, index) => ({
    id: `r${String(index).padStart(3, '0')}`,
    ...values,
  }));
}

const ID_FIELD = { kind: 'text', values: ['r000', 'r050', 'r100', 'r199'], operands: ['r05', 'r1', 's', ''] };

export function generateFilters(filterCount, seed) {
  const conditions = Object.entries({ ...FIELDS, id: ID_FIELD }).map(([field, { kind, values, operands }]) => {
    const operand = fc.constantFrom(...values, ...operands);
    const operandList = fc.array(operand, { minLength: 1, maxLength: 3 });
    const operators = ['eq', 'ne', ...(kind === 'boolean' ? [] : ['gt', 'gte', 'lt', 'lte'])];
    if (kind === 'text') operators.push('contains', 'startsWith');
    const shapes = [
      ...operators.map((operator) => ({ [operator]: operand })),
      ...[{ in: operandList }, { notIn: operandList }, { exists: fc.boolean() }],
      ...(kind === 'boolean' ? [] : [{ gte: operand, lt: operand }]),
    ];
    return fc.oneof(...shapes.map((shape) => fc.record({ field: fc.constant(field), ...shape })));
  });
  const filter = fc.array(fc.oneof(...conditions), { minLength: 1, maxLength: 2 });
  return fc.sample(fc.noBias(filter), { numRuns: filterCount, seed });
}

/** Returns a value of `kind` as a bigint or a string that the relational operators order correctly. */
function toComparable(text, kind) {
  if (kind === 'number') {
    const [integerPart, fraction = ''] = text.split('.');
    return BigInt(integerPart + fraction.padEnd(12, '0'));
  }
  if (kind !== 'date' && kind !== 'instant') return Buffer.from(text).toString('latin1');
  if (text === 'today-1d')
    return Temporal.Now.zonedDateTimeISO(TIMEZONE).startOfDay().subtract({ days: 1 }).epochNanoseconds;
  if (/Z$|\+/.test(text)) return Temporal.Instant.from(text).epochNanoseconds;
  return Temporal.PlainDateTime.from(text).toZonedDateTime(TIMEZONE).epochNanoseconds;
}

const OPERATORS = {
  eq: (value, [operand]) => value === operand,
  ne: (value, [operand]) => value !== operand,
  in: (value, operands) => operands.includes(value),
  notIn: (value, operands) => !operands.includes(value),
  gt: (value, [operand]) => value > operand,
  gte: (value, [operand]) => value >= operand,
  lt: (value, [operand]) => value < operand,
  lte: (value, [operand]) => value <= operand,
  contains: (value, [operand]) => value.includes(operand),
  startsWith: (value, [operand]) => value.startsWith(operand),
};

export function listMatchingIds(rows, filter) {
  const matchesCondition = (row, { field, exists = true, ...operators }) => {
    const parseValues = (texts) => [texts ?? []].flat().map((text) => toComparable(text, FIELDS[field]?.kind));
    const matchesValue = (value) =>
      Object.entries(operators).every(([operator, operands]) => OPERATORS[operator](value, parseValues(operands)));
    return parseValues(row[field]).some(matchesValue) === exists;
  };
  return rows.filter((row) => filter.every((condition) => matchesCondition(row, condition))).map(({ id }) => id);
}
