; What TypeScript and TSX add to `javascript/outline.scm`.

(abstract_class_declaration name: (_) @name) @definition
(enum_declaration name: (_) @name) @definition
(function_signature name: (_) @name) @definition
(interface_declaration name: (_) @name) @definition
(internal_module name: (_) @name) @definition
(module name: (_) @name) @definition
(type_alias_declaration name: (_) @name) @definition
(ambient_declaration (lexical_declaration (variable_declarator name: (_) @name) @definition))
(ambient_declaration (variable_declaration (variable_declarator name: (_) @name) @definition))

(abstract_method_signature name: (_) @name) @definition
(public_field_definition name: (_) @name) @definition
(class_body (method_signature name: (_) @name) @definition)
(interface_body (method_signature name: (_) @name) @definition)
(interface_body (property_signature name: (_) @name) @definition)
