(function_definition name: (_) @name) @function
(program (variable_assignment name: (variable_name) @name) @variable)
(program (declaration_command (variable_assignment name: (variable_name) @name)) @variable)

(comment) @comment

(command name: (command_name) @_command . argument: (_) @import (#any-of? @_command "source" "."))
