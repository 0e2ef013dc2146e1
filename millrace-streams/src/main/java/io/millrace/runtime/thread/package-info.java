/**
 * How the runtime's threads work together. Each owns its state and runs a step function in a loop. Others reach it only
 * through its {@link io.millrace.runtime.thread.Mailbox}, so a simulation can take all steps in one thread.
 */
@NullMarked
package io.millrace.runtime.thread;

import org.jspecify.annotations.NullMarked;
