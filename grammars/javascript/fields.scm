; The TypeScript grammars have another name for this node.

(field_definition property: (_) @name) @definition
