/** Runs the real runtime through the faults that a seed draws, and checks what it commits. See {@code docs/internals/testing.md}. */
package io.millrace.simulation;
