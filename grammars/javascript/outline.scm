; What a file defines. TypeScript and TSX use these too.
;
;   @definition  the node to show; an `export` or `const` around it is added
;   @name        what it answers to
;   @import      a statement that only loads a module

(function_declaration name: (_) @name) @definition
(generator_function_declaration name: (_) @name) @definition
(class_declaration name: (_) @name) @definition
(method_definition name: (_) @name) @definition

; Variables: all at the top level, and those that hold code anywhere.
(program (lexical_declaration (variable_declarator name: (_) @name) @definition))
(program (variable_declaration (variable_declarator name: (_) @name) @definition))
(export_statement (lexical_declaration (variable_declarator name: (_) @name) @definition))
(export_statement (variable_declaration (variable_declarator name: (_) @name) @definition))
(variable_declarator
  name: (identifier) @name
  value: [(arrow_function) (function_expression) (generator_function) (class)]) @definition

(pair
  key: (_) @name
  value: [(arrow_function) (function_expression) (generator_function) (class)]) @definition

; `exports.a = 1`, `A.prototype.b = function () {}`
(program
  (expression_statement (assignment_expression left: (member_expression) @name) @definition))
(assignment_expression
  left: (member_expression) @name
  right: [(arrow_function) (function_expression) (generator_function) (class)]) @definition
(assignment_expression
  right: [
    (function_expression name: (_) @name)
    (generator_function name: (_) @name)
    (class name: (_) @name)
  ]) @definition

(export_statement "default" @name value: (_)) @definition
(export_statement (export_clause) @name) @definition
(export_statement "*" @name) @definition
(export_statement (namespace_export) @name) @definition

; `describe('a name', () => {})`, `app.get('/a', () => {})`
(expression_statement
  (call_expression
    arguments: (arguments
      . (string (string_fragment) @name)
      [(arrow_function) (function_expression)] .)) @definition)

(import_statement) @import
(variable_declarator
  value: [
    (call_expression function: (identifier) @_callee)
    (member_expression object: (call_expression function: (identifier) @_callee))
  ]
  (#eq? @_callee "require")) @import
