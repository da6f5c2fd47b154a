(class_definition name: (identifier) @name) @class
(function_definition name: (identifier) @name) @function
(type_alias_statement left: (type [(identifier) @name (generic_type (identifier) @name)])) @type
(module (expression_statement (assignment left: (identifier) @name) @variable))
(class_definition body: (block (expression_statement (assignment left: (identifier) @name) @field)))

(decorator) @prefix
(comment) @comment

(call function: [(identifier) @reference (attribute attribute: (identifier) @reference)])
(decorator [(identifier) @reference (attribute attribute: (identifier) @reference)])
(class_definition superclasses: (argument_list [(identifier) @reference (attribute attribute: (identifier) @reference)]))
(import_from_statement name: [(dotted_name) @reference (aliased_import name: (dotted_name) @reference)])
(type [(identifier) @reference (attribute attribute: (identifier) @reference)])
(generic_type (identifier) @reference)
(raise_statement (identifier) @reference)
(except_clause [(identifier) @reference (as_pattern . (identifier) @reference) (tuple (identifier) @reference)])
