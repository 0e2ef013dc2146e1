/** What other threads may read of a running instance: stores, hosts and status. */
@NullMarked
package io.millrace.runtime.query;

import org.jspecify.annotations.NullMarked;
