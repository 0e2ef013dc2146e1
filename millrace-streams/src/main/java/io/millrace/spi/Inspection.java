package io.millrace.spi;

import io.millrace.task.FrequentKey;
import java.util.List;
import java.util.Set;

/**
 * What the running tasks of an instance have said when they were asked.
 *
 * @param unanswered the nodes that may hold more, since a task of theirs is quoted from before
 */
public record Inspection(List<NodeHold> holds, Set<String> unanswered, List<FrequentKey> keys) {}
