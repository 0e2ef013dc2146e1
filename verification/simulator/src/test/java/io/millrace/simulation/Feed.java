package io.millrace.simulation;

import java.util.Optional;
import java.util.function.Supplier;

/** The input of one run. */
interface Feed {
    /** The time after the faults. */
    interface Calm {
        /** Runs until all input is committed and nothing is outstanding. Fails the run if that never comes. */
        void await(Supplier<Optional<String>> outstanding);

        /** Kills every process and lets an operator act. They then start again on their disks. */
        void whileAllAreStopped(Runnable action);
    }

    /** Sends or schedules what arrives while faults strike, and returns how long they do. No instance runs yet. */
    int begin();

    /** Sends whatever else it takes to bring all results out. */
    void end(Calm calm);
}
