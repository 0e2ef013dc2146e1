package io.millrace.conformance.interpreter;

import static java.nio.charset.StandardCharsets.UTF_8;

/** A value that lives in an array, as a sketch or a flyweight does. */
final class MutableText {
    private byte[] array;

    MutableText(byte[] array) {
        this.array = array;
    }

    byte[] array() {
        return array;
    }

    /** Changes the array, even if the text then has to move to one of another length. */
    MutableText set(String text) {
        byte[] bytes = text.getBytes(UTF_8);
        if (bytes.length == array.length) {
            System.arraycopy(bytes, 0, array, 0, bytes.length);
        } else {
            Scratch.spoil(array);
            array = bytes;
        }
        return this;
    }

    @Override
    public String toString() {
        return new String(array, UTF_8);
    }
}
