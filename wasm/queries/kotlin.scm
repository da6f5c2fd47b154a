(class_declaration "interface" name: (_) @name) @interface
(class_declaration name: (_) @name) @class
(object_declaration name: (_) @name) @object
(function_declaration (user_type (identifier) @owner) name: (_) @name) @function
(function_declaration name: (_) @name) @function
(type_alias type: (identifier) @name) @type
(source_file (property_declaration (variable_declaration (identifier) @name)) @variable)
(class_body (property_declaration (variable_declaration (identifier) @name)) @property)

[(line_comment) (block_comment)] @comment

(import (qualified_identifier)) @import
(package_header (qualified_identifier) @package)
