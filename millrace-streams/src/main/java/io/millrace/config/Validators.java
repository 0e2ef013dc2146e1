package io.millrace.config;

import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.apache.kafka.common.config.ConfigDef.CaseInsensitiveValidString;
import org.apache.kafka.common.config.ConfigDef.LambdaValidator;
import org.apache.kafka.common.config.ConfigDef.Validator;
import org.apache.kafka.common.config.ConfigException;

/** Checks of single values that kafka-clients does not offer in every release that Millrace runs on. */
final class Validators {
    private static final Pattern HOST_AND_PORT = Pattern.compile("([\\w%.-]+://)?(\\[[\\w%.:-]+]|[\\w%.:-]+):\\d{1,9}");

    static final Validator ENDPOINT = expecting(
            "host:port, protocol://host:port, or an empty string",
            value -> value == null
                    || "".equals(value)
                    || HOST_AND_PORT.matcher(value.toString()).matches());

    static final Validator NAMES = expecting(
            "a comma-separated list with no empty entry",
            value -> value instanceof List<?> list && hasNoEmptyEntry(list));

    static final Validator SOME_NAMES = expecting(
            "a comma-separated list with at least one entry, and no empty one",
            value -> value instanceof List<?> list && !list.isEmpty() && hasNoEmptyEntry(list));

    static final Validator OPTIMIZATIONS = LambdaValidator.with(
            (name, value) -> Optimizations.parse(String.valueOf(value)), () -> Optimizations.CHOICES);

    private Validators() {}

    static Validator inAnyCase(String... values) {
        return CaseInsensitiveValidString.in(values);
    }

    private static boolean hasNoEmptyEntry(List<?> list) {
        return list.stream().noneMatch(""::equals);
    }

    private static Validator expecting(String expected, Predicate<Object> isValid) {
        return LambdaValidator.with(
                (name, value) -> {
                    if (!isValid.test(value)) {
                        throw new ConfigException(name, value, "Expected " + expected + ".");
                    }
                },
                () -> expected);
    }
}
