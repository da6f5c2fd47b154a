/** C and C++ bury a name under any number of pointers, brackets and scopes, deeper than a query can follow. */
import type { Node } from "web-tree-sitter";

export function readDeclarator(declarator: Node): { name: Node; owner: string | undefined; isFunction: boolean } {
  const scopes: string[] = [];
  let name = declarator;
  let isFunction = false;
  for (let inner = innerOf(name); inner; inner = innerOf(name)) {
    // The wrapper nearest the name decides: `*f()` is a function, `(*f)()` a pointer.
    if (/^(function|pointer|array)_declarator$/.test(name.type)) isFunction = name.type === "function_declarator";
    const scope = name.childForFieldName("scope");
    if (scope) scopes.push((scope.childForFieldName("name") ?? scope).text);
    name = inner;
  }
  return { name, owner: scopes.join(".") || undefined, isFunction };
}

function innerOf(node: Node): Node | null {
  if (node.type === "operator_cast") return null;
  if (/^(parenthesized|reference|attributed)_declarator$/.test(node.type)) return node.firstNamedChild;
  return node.childForFieldName("declarator") ?? node.childForFieldName("name");
}
