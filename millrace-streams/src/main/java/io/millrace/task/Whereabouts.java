package io.millrace.task;

/**
 * The node in which a thread is at work.
 *
 * @param operator the name of the class that does the node's work
 * @param call differs from one of the node's records to the next
 */
public record Whereabouts(Thread thread, String node, String operator, long call) {}
