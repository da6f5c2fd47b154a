(function_definition declarator: (_) @declarator) @function
(struct_specifier name: (_) @declarator body: (_)) @struct
(union_specifier name: (_) @declarator body: (_)) @struct
(enum_specifier name: (_) @declarator body: (_)) @enum
(type_definition declarator: (_) @declarator) @type
(declaration declarator: (_) @declarator) @variable
(preproc_function_def name: (_) @name) @macro
(preproc_def name: (_) @name value: (_)) @macro

(comment) @comment

(preproc_include path: (_) @import)
