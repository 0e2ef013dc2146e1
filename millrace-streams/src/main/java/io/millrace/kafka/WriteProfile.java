package io.millrace.kafka;

import java.util.Set;

/**
 * What is known at start of the topics that the application writes.
 *
 * @param maxBatchBytes the largest batch that all the known ones accept
 * @param complete whether the limits of all of them are known
 * @param partitions how many partitions are written side by side
 * @param missing those that do not exist, and that writing will not create
 */
public record WriteProfile(int maxBatchBytes, boolean complete, int partitions, Set<String> missing) {
    public static final WriteProfile UNKNOWN = new WriteProfile(Integer.MAX_VALUE, false, 1, Set.of());
}
