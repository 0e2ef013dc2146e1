package io.millrace.console.page;

import io.millrace.task.Task;
import java.util.regex.Pattern;

/**
 * What a processing thread's stack says of it. It knows the engine by the names of its packages and of a few methods.
 *
 * @param operator the outermost class around the one that does the node's work, {@link #NO_NODE} or {@link #ANY_NODE}
 * @param where the line at which the application's own code was entered, or nothing
 */
record Stack(String operator, Part part, String where) {
    /** What time is spent on. */
    enum Part {
        CODE,
        SERDES,
        STORES,
        /** In a client, or waiting for one to send or commit. */
        KAFKA,
        ENGINE,
        /** Waiting for input. */
        IDLE
    }

    static final String NO_NODE = "";

    /** A node's work between records, such as a punctuation, does not go through its operator. */
    static final String ANY_NODE = "*";

    private static final String TASK = Task.class.getName();
    private static final String NODE = Task.class.getPackageName() + ".Node";

    private static final Pattern ENGINE =
            Pattern.compile("io\\.millrace\\.(api|compat|dsl|group|node|operator|runtime|task|trigger)\\.");

    /** These work for whoever calls them. */
    private static final Pattern NEUTRAL =
            Pattern.compile("(java|javax|jdk|sun|com\\.sun|org\\.apache\\.kafka|org\\.rocksdb|org\\.slf4j"
                    + "|io\\.millrace\\.(checkpoint|config|metrics|plan|support|time|trace))\\.");

    private static final Pattern WAITS = Pattern.compile("(park|wait|sleep)0?|select");

    /** The innermost frame comes first. */
    static Stack of(StackTraceElement[] frames) {
        for (int i = 0; i < frames.length; i++) {
            String type = frames[i].getClassName();
            String method = frames[i].getMethodName();
            if (type.equals(NODE) && method.equals("accept")) {
                return within(i == 0 ? ANY_NODE : outermost(frames[i - 1].getClassName()), frames, i);
            }
            if (type.equals(TASK) && method.equals("process")) {
                return within(TASK, frames, i);
            }
            if (type.equals(TASK) && (method.equals("punctuate") || method.equals("runBetweenRecords"))) {
                return within(ANY_NODE, frames, i);
            }
        }
        return within(NO_NODE, frames, frames.length);
    }

    static String outermost(String className) {
        int end = className.indexOf('$');
        return end < 0 ? className : className.substring(0, end);
    }

    /** Follows the calls inwards. The last to take over has the time, except that a serde or a client has all that it calls. */
    private static Stack within(String operator, StackTraceElement[] frames, int caller) {
        Part part = Part.ENGINE;
        String where = "";
        for (int i = caller - 1; i >= 0; i--) {
            StackTraceElement frame = frames[i];
            String type = frame.getClassName();
            if (type.startsWith("io.millrace.kafka.")) {
                boolean idle = frame.getMethodName().equals("poll") && waits(frames, i);
                return new Stack(operator, idle ? Part.IDLE : Part.KAFKA, "");
            }
            if (isSerde(frame) && part != Part.CODE) {
                return new Stack(operator, Part.SERDES, "");
            }
            if (type.startsWith("io.millrace.state.")) {
                part = Part.STORES;
            } else if (ENGINE.matcher(type).lookingAt()) {
                part = Part.ENGINE;
            } else if (!NEUTRAL.matcher(type).lookingAt()) {
                // A bridge method calls its namesake, and has only the line of its class.
                boolean entered = part == Part.CODE && !where.isEmpty() && !isNamesake(frame, frames[i + 1]);
                where = entered ? where : lineOf(frame);
                part = Part.CODE;
            }
        }
        boolean awaitsKafka = part == Part.ENGINE && waits(frames, caller);
        return new Stack(operator, awaitsKafka ? Part.KAFKA : part, part == Part.CODE ? where : "");
    }

    private static boolean isSerde(StackTraceElement frame) {
        return frame.getMethodName().equals("serialize")
                || frame.getMethodName().equals("deserialize");
    }

    private static boolean isNamesake(StackTraceElement frame, StackTraceElement caller) {
        return frame.getMethodName().equals(caller.getMethodName())
                && frame.getClassName().equals(caller.getClassName());
    }

    private static boolean waits(StackTraceElement[] frames, int caller) {
        for (int i = 0; i < caller; i++) {
            if (frames[i].getModuleName() != null
                    && WAITS.matcher(frames[i].getMethodName()).matches()) {
                return true;
            }
        }
        return false;
    }

    /** A lambda's own class has no lines. */
    private static String lineOf(StackTraceElement frame) {
        return frame.getFileName() == null || frame.getLineNumber() < 0
                ? ""
                : frame.getFileName() + ":" + frame.getLineNumber();
    }
}
