import { defineMessages } from '../define-messages.ts';

export const filterMessages = defineMessages({
  'filter.noOperator': [
    'A filter condition needs an operator: {{operators}}.',
    '筛选条件需要一个运算符：{{operators}}。',
  ],
  'filter.unknownField': [
    'The filter names the field "{{field}}", which the source does not have. If only rows outside the sample have it, add it to the mapping.',
    '筛选条件使用了字段“{{field}}”，但数据源中没有该字段。如果只有样本之外的行含有该字段，请将它添加到映射中。',
  ],
  'filter.misspeltField': [
    'The filter names the field "{{field}}", which the source does not have. Did you mean "{{suggestion}}"?',
    '筛选条件使用了字段“{{field}}”，但数据源中没有该字段。是否指“{{suggestion}}”？',
  ],
  'filter.unreadableField': [
    'The filter cannot use the field "{{field}}", because its exact values cannot be read. Use the source\'s own "query" or "where" for it.',
    '筛选条件不能使用字段“{{field}}”，因为无法读取它的精确值。请改用数据源自身的“query”或“where”。',
  ],
  'filter.unsupportedOperator': [
    'The filter operator "{{operator}}" does not apply to the field "{{field}}" of type {{type}}. Its operators are: {{operators}}.',
    '筛选运算符“{{operator}}”不适用于 {{type}} 类型的字段“{{field}}”。可用的运算符：{{operators}}。',
  ],
  'filter.contradiction': [
    'The filter condition on "{{field}}" requires that it has no value, and also has the operator "{{operator}}", so no row can match. Remove one of them.',
    '字段“{{field}}”的筛选条件既要求没有值，又使用了运算符“{{operator}}”，没有任何行能匹配。请删除其中之一。',
  ],
  'filter.notNumber': [
    'The filter compares the numeric field "{{field}}" with "{{value}}", which is not a finite number.',
    '筛选条件将数值字段“{{field}}”与“{{value}}”比较，但后者不是有限的数字。',
  ],
  'filter.notBoolean': [
    'The filter compares the boolean field "{{field}}" with "{{value}}". Use true or false.',
    '筛选条件将布尔字段“{{field}}”与“{{value}}”比较。请使用 true 或 false。',
  ],
  'filter.notTime': [
    'The filter compares the time field "{{field}}" with "{{value}}", which is not a time. Use a value such as 2024-03-01, 2024-03-01 08:30:00, today-7d or now-1h.',
    '筛选条件将时间字段“{{field}}”与“{{value}}”比较，但后者不是时间。请使用 2024-03-01、2024-03-01 08:30:00、today-7d 或 now-1h 这样的值。',
  ],
  'filter.relativeTimeOnText': [
    'The filter compares the text field "{{field}}" with the relative time "{{value}}". Write the time in the format of the field, or pass it as a parameter.',
    '筛选条件将文本字段“{{field}}”与相对时间“{{value}}”比较。请按该字段的格式写出时间，或通过参数传入。',
  ],
  'filter.tooManyConditions': [
    'The filter has more than {{limit}} conditions. Combine the values of one field in a list.',
    '筛选条件超过 {{limit}} 个。请将同一字段的多个值合并为一个列表。',
  ],
  'filter.invalidValue': [
    'The filter cannot be evaluated, because "{{field}}" has a value that cannot be read as {{type}}.',
    '无法判断筛选条件，因为“{{field}}”的值无法按 {{type}} 读取。',
  ],
  'filter.needsLocalEngine': [
    'A storage handler cannot apply "filter", which Forager evaluates on the client. Run the job with the local engine, or write the condition as "where" or "query".',
    '存储处理器无法应用“filter”，因为它由 Forager 在客户端判断。请使用本地引擎运行任务，或将条件写成“where”或“query”。',
  ],
});
