(class name: [(constant) @name (scope_resolution scope: (_)? @owner name: (_) @name)]) @class
(module name: [(constant) @name (scope_resolution scope: (_)? @owner name: (_) @name)]) @module
(method name: (_) @name) @function
(singleton_method name: (_) @name) @method
(alias name: (identifier) @name) @function
(assignment left: (constant) @name) @constant

(comment) @comment

(call !receiver method: (identifier) @_method arguments: (argument_list (string) .)
  (#any-of? @_method "require" "require_relative" "autoload")) @import
