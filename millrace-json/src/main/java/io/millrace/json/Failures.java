package io.millrace.json;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonMappingException;
import java.util.Arrays;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.kafka.common.errors.SerializationException;

/** Retells Jackson's failures, whose messages quote the record. */
final class Failures {
    private Failures() {}

    /** Keeps the place, the kind of failure, and the frames of the code that failed. */
    static SerializationException withoutContents(String what, Exception failure) {
        StringBuilder message = new StringBuilder(what);
        if (failure instanceof JsonMappingException mapping
                && !mapping.getPath().isEmpty()) {
            message.append(", at $");
            mapping.getPath().forEach(step -> message.append(nameOf(step)));
        }
        if (failure instanceof JsonProcessingException json
                && json.getLocation() != null
                && json.getLocation().getByteOffset() >= 0) {
            message.append(", near byte ").append(json.getLocation().getByteOffset());
        }
        Throwable origin = Objects.requireNonNullElse(failure.getCause(), failure);
        SerializationException retold =
                new SerializationException(message + ": " + origin.getClass().getSimpleName() + ".");
        retold.setStackTrace(origin.getStackTrace());
        return retold;
    }

    /** A name that no class declares, such as a map's key, comes from the record. */
    private static String nameOf(JsonMappingException.Reference step) {
        String name = step.getFieldName();
        if (name == null) {
            return "[" + step.getIndex() + "]";
        }
        boolean declared = step.getFrom() != null
                && Stream.<Class<?>>iterate(classOf(step.getFrom()), Objects::nonNull, Class::getSuperclass)
                        .filter(type -> !type.getName().startsWith("java."))
                        .flatMap(type -> Arrays.stream(type.getDeclaredFields()))
                        .anyMatch(field -> field.getName().equals(name));
        return declared ? "." + name : ".*";
    }

    /** Jackson gives an object's class until it has made the object. */
    static Class<?> classOf(Object owner) {
        return owner instanceof Class<?> type ? type : owner.getClass();
    }
}
