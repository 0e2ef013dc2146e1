/** Starts this engine on what a released one has left, and captures such leavings. Uses only the public API. */
package io.millrace.conformance.broker.upgrade;
