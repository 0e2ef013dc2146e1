/**
 * What the nodes of the DSL do with records. Operators take a record in parts, use stores as bytes, and know nothing of
 * how the graph around them was built.
 */
@NullMarked
package io.millrace.operator;

import org.jspecify.annotations.NullMarked;
