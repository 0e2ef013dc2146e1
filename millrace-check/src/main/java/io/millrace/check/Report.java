package io.millrace.check;

import java.io.PrintWriter;

/** Prints findings as they come, and turns them into an exit status. */
final class Report {
    enum Level {
        OK,
        NOTE,
        WARNING,
        BLOCKER,
        /** Something could not be checked. */
        ERROR
    }

    private final PrintWriter out;
    private int blockers;
    private int errors;

    Report(PrintWriter out) {
        this.out = out;
    }

    void add(Level level, String finding) {
        blockers += level == Level.BLOCKER ? 1 : 0;
        errors += level == Level.ERROR ? 1 : 0;
        out.printf("%-8s %s%n", level, finding);
    }

    /** A line that belongs to the last finding. */
    void detail(String line) {
        out.printf("%11s%s%n", "", line);
    }

    int conclude() {
        String count = blockers == 0 ? "No blockers" : blockers == 1 ? "1 blocker" : blockers + " blockers";
        out.println(errors == 0 ? count + "." : count + " so far, but the check is incomplete.");
        out.flush();
        return errors > 0 ? 2 : blockers > 0 ? 1 : 0;
    }
}
