(field_definition property: (_) @name value: [(arrow_function) (function_expression)]) @method
(field_definition property: (_) @name) @field

(class_heritage [(identifier) @reference (member_expression property: (_) @reference)])
