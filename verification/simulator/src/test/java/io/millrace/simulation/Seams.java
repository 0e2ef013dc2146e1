package io.millrace.simulation;

import io.millrace.kafka.ClusterAdmin;
import io.millrace.kafka.GroupMember;
import io.millrace.kafka.TransactionalWriter;
import io.millrace.kafka.Writer;
import io.millrace.state.TaskState;

/** Where a test may wrap parts of the engine, to plant a fault in it. */
interface Seams {
    Seams UNTOUCHED = new Seams() {};

    default Writer wrap(Writer writer) {
        return writer;
    }

    default TransactionalWriter wrapTransactional(TransactionalWriter writer) {
        return writer;
    }

    default GroupMember wrap(GroupMember member) {
        return member;
    }

    default ClusterAdmin wrap(ClusterAdmin admin) {
        return admin;
    }

    default TaskState wrap(TaskState state) {
        return state;
    }

    /** Whether its state fails as a disk does, so that a thread may end for that. */
    default boolean failsLikeADisk() {
        return false;
    }
}
