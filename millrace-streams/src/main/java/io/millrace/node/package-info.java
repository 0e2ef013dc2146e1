/** What a node of a topology and its task promise each other, and the adapters to and from users' processors. */
@NullMarked
package io.millrace.node;

import org.jspecify.annotations.NullMarked;
