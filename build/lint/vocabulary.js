/** Everyday words and metaphors that must not occur in a declared identifier, in singular or plural form. */
const FORBIDDEN_WORDS = `
  afresh answer answered appetite ask asked begun bin blame borrowed consignment contender contest crossing demand dice
  doubt fewest folder footprint forget glimpse greeting handOver handed held hollow hopeless judge keeper kept landed
  landing lasting layout ledger leftover litter madeUp misfit moment most outbox pace parcel parting passage patience
  place recipe refusal remembered rival settle settled shown sieve silence spell spelling spelt steady steer survey
  together touched trait twin wanted wayBack wish witness world yardstick`
  .trim()
  .split(/\s+/);

/** Technical terms that contain a forbidden word. */
const TECHNICAL_TERMS = '[iI]nPlace|IN_PLACE|[zZ]ooKeeper|ZOO_KEEPER|^binDirectory$';

/** The identifiers that declare a name. Property keys are excluded, because they may be data or a library's names. */
const DECLARATIONS = [
  ':matches(VariableDeclarator, :function, ClassDeclaration, ClassExpression) > .id',
  ':matches(TSInterfaceDeclaration, TSTypeAliasDeclaration) > .id',
  ':matches(:function, TSFunctionType, TSMethodSignature) > .params',
  ':matches(MethodDefinition, PropertyDefinition, TSMethodSignature)[computed=false] > .key',
  'TSTypeParameter > .name',
  'CatchClause > .param',
  'ArrayPattern > .elements',
  'RestElement > .argument',
  'ObjectPattern > Property[shorthand=false] > .value',
  ':not(Property[shorthand=true]) > AssignmentPattern > .left',
];

/** Returns a pattern for `word` as a whole word of a camelCase, PascalCase or UPPER_SNAKE_CASE name. */
function buildWordPattern(word) {
  const capitalized = word[0].toUpperCase() + word.slice(1);
  const upperCase = word.replace(/[A-Z]/g, '_$&').toUpperCase();
  return `((^|_)${word}|${capitalized})(e?s)?(?![a-z])|(^|_)${upperCase}(E?S)?(_|$)`;
}

/** Returns a `no-restricted-syntax` option that forbids `FORBIDDEN_WORDS`, except those in `allowedWords`. */
export function buildVocabularyRestriction(allowedWords = []) {
  const pattern = FORBIDDEN_WORDS.filter((word) => !allowedWords.includes(word))
    .map(buildWordPattern)
    .join('|');
  return {
    selector: `:matches(Identifier, PrivateIdentifier)[name=/${pattern}/][name!=/${TECHNICAL_TERMS}/]:matches(${DECLARATIONS.join(', ')})`,
    message: 'This name contains a word in FORBIDDEN_WORDS (build/lint/vocabulary.js). Use the technical term.',
  };
}
