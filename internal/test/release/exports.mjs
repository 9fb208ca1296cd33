// Usage: exports.mjs TYPESCRIPT SDK, the folders of the compiler's package and of client/web.
//
// Prints a line for each export of the SDK's entry points, and for each member of one. A type that is not
// exported, but that an export names, is listed too. Types are printed as they were declared, less the names of
// parameters: the checker's own order of a union's members varies with unrelated code.

import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join, posix } from "node:path";

const [compiler, sdk] = process.argv.slice(2);
const ts = createRequire(import.meta.url)(compiler);
const { name: packageName, exports } = JSON.parse(readFileSync(join(sdk, "package.json"), "utf8"));
const entries = Object.keys(exports).map((path) => [posix.join(packageName, path), join(sdk, "src", path, "index.ts")]);
const { config } = ts.readConfigFile(join(sdk, "tsconfig.json"), ts.sys.readFile);
const program = ts.createProgram(
  entries.map(([, file]) => file),
  ts.convertCompilerOptionsFromJson(config.compilerOptions, sdk).options,
);
const checker = program.getTypeChecker();
const printer = ts.createPrinter({ removeComments: true });

/** The SDK's symbols whose members are to be listed. It grows while they are. */
const reached = new Set();

const resolve = (symbol) => (symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol);
const inSDK = (symbol) => symbol.declarations?.some((node) => !node.getSourceFile().isDeclarationFile);
const inferred = (type) => checker.typeToString(type, undefined, ts.TypeFormatFlags.NoTruncation);

function reach(name) {
  const symbol = resolve(checker.getSymbolAtLocation(name));
  if (inSDK(symbol) && !(symbol.flags & ts.SymbolFlags.TypeParameter)) reached.add(symbol);
}

/** Prints a type or a type parameter on one line, and notes the types that it names. */
function print(node) {
  const visit = (child) => {
    if (ts.isTypeReferenceNode(child)) reach(child.typeName);
    const visited = ts.visitEachChild(child, visit, undefined);
    if (!ts.isParameter(visited)) return visited;
    const { dotDotDotToken, questionToken, type } = visited;
    return ts.factory.createParameterDeclaration(undefined, dotDotDotToken, "_", questionToken, type);
  };
  return printer.printNode(ts.EmitHint.Unspecified, visit(node), node.getSourceFile()).replace(/\s+/g, " ");
}

const typeOf = (node) => (node.type ? print(node.type) : inferred(checker.getTypeAtLocation(node)));
const typeParameters = (node) => (node.typeParameters ? `<${node.typeParameters.map(print).join(", ")}>` : "");

/** Returns a line for each number of arguments that a call may have, so that a new optional one breaks nothing. */
function calls(name, node) {
  const result = node.type
    ? print(node.type)
    : inferred(checker.getReturnTypeOfSignature(checker.getSignatureFromDeclaration(node)));
  const types = node.parameters.map((parameter) => (parameter.dotDotDotToken ? "..." : "") + typeOf(parameter));
  const required = node.parameters.findLastIndex((p) => !p.questionToken && !p.initializer && !p.dotDotDotToken) + 1;
  const lines = [];
  for (let count = required; count <= types.length; count++) {
    lines.push(`${name}${typeParameters(node)}(${types.slice(0, count).join(", ")}): ${result}`);
  }
  return lines;
}

/** Describes the public members of a type, inherited ones included. */
function members(owner, type) {
  return checker.getPropertiesOfType(type).flatMap((member) => {
    if (!inSDK(member)) return [];
    const name = `${owner}.${member.name}${member.flags & ts.SymbolFlags.Optional ? "?" : ""}`;
    return member.declarations.flatMap((node) => {
      const flags = ts.getCombinedModifierFlags(node);
      if (flags & ts.ModifierFlags.NonPublicAccessibilityModifier || ts.isPrivateIdentifier(node.name)) return [];
      if (ts.isMethodSignature(node) || ts.isMethodDeclaration(node)) return calls(name, node);
      if (ts.isSetAccessor(node)) return [`${name} is writable`];
      const writable = !(flags & ts.ModifierFlags.Readonly) && !ts.isGetAccessor(node);
      return [`${name}: ${typeOf(node)}`, ...(writable ? [`${name} is writable`] : [])];
    });
  });
}

function describe(symbol) {
  const { name } = symbol;
  return symbol.declarations.flatMap((node) => {
    if (ts.isFunctionDeclaration(node)) return calls(name, node);
    if (ts.isVariableDeclaration(node)) return [`${name}: ${typeOf(node)}`];
    const declared = name + typeParameters(node);
    if (ts.isTypeAliasDeclaration(node)) {
      const choices = ts.isUnionTypeNode(node.type) ? node.type.types : [node.type];
      return choices.map((choice) => `${declared} may be ${print(choice)}`);
    }
    const lines = [`${declared} is a type`, ...members(name, checker.getDeclaredTypeOfSymbol(symbol))];
    if (!ts.isClassDeclaration(node)) return lines;
    const made = node.members.filter(ts.isConstructorDeclaration);
    const bases = checker.getDeclaredTypeOfSymbol(symbol).getBaseTypes();
    return [
      ...lines,
      ...(made.length ? made.flatMap((one) => calls(`new ${name}`, one)) : [`new ${name}(): ${name}`]),
      ...bases.filter((base) => !inSDK(base.symbol)).map((base) => `${name} extends ${inferred(base)}`),
      ...members(`typeof ${name}`, checker.getTypeOfSymbol(symbol)),
    ];
  });
}

for (const [entry, file] of entries) {
  for (const exported of checker.getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(file)))) {
    const symbol = resolve(exported);
    const isValue = symbol.flags & ts.SymbolFlags.Value && !exported.declarations.some(ts.isTypeOnlyExportDeclaration);
    if (isValue) console.log(`"${entry}" exports the value ${exported.name}`);
    if (symbol.flags & ts.SymbolFlags.Type) console.log(`"${entry}" exports the type ${exported.name}`);
    reached.add(symbol);
  }
}
for (const symbol of reached) console.log(describe(symbol).join("\n"));
