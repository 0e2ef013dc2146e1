/** What both examples need around a topology: JSON, a cluster, topics and a reader of results. */
@NullMarked
package io.millrace.examples.support;

import org.jspecify.annotations.NullMarked;
