/** Runs a plan against a cluster: threads, life cycle, commit, restore and local queries. */
@NullMarked
package io.millrace.runtime;

import org.jspecify.annotations.NullMarked;
