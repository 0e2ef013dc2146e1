package io.millrace.operator.join;

/** One input of a join. */
enum Side {
    LEFT(1),
    RIGHT(0);

    /** Stands for the side in the store of unmatched records. */
    final byte code;

    Side(int code) {
        this.code = (byte) code;
    }

    static Side of(byte code) {
        return code == LEFT.code ? LEFT : RIGHT;
    }

    Side other() {
        return this == LEFT ? RIGHT : LEFT;
    }
}
