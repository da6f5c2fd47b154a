; What C++ adds to C.
(class_specifier name: (_) @declarator body: (_)) @class
(namespace_definition name: (_) @name) @namespace
(alias_declaration name: (_) @name) @type
(concept_definition name: (_) @name) @type
(field_declaration declarator: (_) @declarator) @field

["template" (template_parameter_list)] @prefix
