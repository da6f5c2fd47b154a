; What JavaScript and TypeScript share.
(class_declaration name: (_) @name) @class
(function_declaration name: (_) @name) @function
(generator_function_declaration name: (_) @name) @function
(method_definition name: (_) @name) @method
(variable_declarator name: (identifier) @name value: [(arrow_function) (function_expression) (generator_function)]) @function
(variable_declarator name: (identifier) @name value: (class)) @class
(export_statement "default" @name value: [(arrow_function) (function_expression) (generator_function)]) @function
(export_statement "default" @name value: (class)) @class
(pair key: (property_identifier) @name value: [(arrow_function) (function_expression)]) @method

(assignment_expression
  left: (member_expression
    object: (member_expression object: (identifier) @owner property: (_) @_prototype)
    property: (property_identifier) @name)
  (#eq? @_prototype "prototype")) @method
(assignment_expression
  left: (member_expression object: (_) @_exports property: (property_identifier) @name)
  right: [(arrow_function) (function_expression) (generator_function)]
  (#any-of? @_exports "exports" "module.exports" "this")) @function
(assignment_expression
  left: (member_expression) @_exports
  right: [(function_expression name: (_) @name) @function (class name: (_) @name) @class]
  (#eq? @_exports "module.exports"))
(assignment_expression
  left: (member_expression object: (identifier) @owner property: (property_identifier) @name)
  right: [(arrow_function) (function_expression) (generator_function)]
  (#not-eq? @owner "module")) @method
(assignment_expression
  left: (member_expression object: (_) @_exports property: (property_identifier) @name)
  right: [(object) (array) (string) (number) (regex) (class) (call_expression) (new_expression)]
  (#any-of? @_exports "exports" "module.exports")) @variable

; A name bound to require() is an import.
(program
  (_ (variable_declarator name: (identifier) @name) @variable
    (#not-match? @variable "^[\\w$]+\\s*=\\s*([\\w$]+\\()?require\\(")))
(export_statement declaration: (_ (variable_declarator name: (identifier) @name) @variable))

["export" "default" "const" "let" "var" (decorator)] @prefix
(comment) @comment

(import_statement source: (string) @import)
(export_statement source: (string) @import)
(call_expression function: (import) arguments: (arguments . (string) @import))
(call_expression function: (identifier) @_require arguments: (arguments . (string) @import .) (#eq? @_require "require"))
