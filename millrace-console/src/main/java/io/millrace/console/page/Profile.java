package io.millrace.console.page;

import java.util.List;

/**
 * Where an instance's processing threads have lately spent their time.
 *
 * @param usages none until there are enough samples
 * @param calls of the threads that are in a node now
 */
record Profile(List<Usage> usages, List<Call> calls) {
    static final Profile NONE = new Profile(List.of(), List.of());

    /**
     * A thread's work on one record in one node.
     *
     * @param ms how long it has been seen to last
     * @param where the line of the application's code, or nothing
     */
    record Call(String thread, String node, long ms, String where) {}
}
