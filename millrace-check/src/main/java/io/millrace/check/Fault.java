package io.millrace.check;

import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.objectweb.asm.Type;

/**
 * Something that would not link.
 *
 * @param library whose change would cause it
 * @param subject a class or a member, as Java source would name it
 */
record Fault(Library library, Kind kind, String subject) {
    enum Kind {
        MISSING("is missing"),
        HIDDEN("is not accessible"),
        FINAL("is final"),
        STATIC("has changed between static and not static"),
        INTERFACE("has changed between class and interface"),
        UNIMPLEMENTED("is abstract, and not implemented");

        private final String predicate;

        Kind(String predicate) {
            this.predicate = predicate;
        }
    }

    static Fault ofClass(Library library, Kind kind, String name) {
        return new Fault(library, kind, name.replace('/', '.'));
    }

    /** The type is part of the subject, since a member whose type alone has changed does not link either. */
    static Fault ofMember(Library library, Kind kind, String owner, String name, String descriptor) {
        String subject = owner.replace('/', '.');
        if (!descriptor.startsWith("(")) {
            return new Fault(library, kind, "%s.%s: %s".formatted(subject, name, brief(Type.getType(descriptor))));
        }
        String parameters = Stream.of(Type.getArgumentTypes(descriptor))
                .map(Fault::brief)
                .collect(Collectors.joining(", ", "(", ")"));
        return new Fault(
                library,
                kind,
                name.equals("<init>")
                        ? "new " + subject + parameters
                        : "%s.%s%s: %s".formatted(subject, name, parameters, brief(Type.getReturnType(descriptor))));
    }

    private static String brief(Type type) {
        String name = type.getClassName();
        return name.substring(name.lastIndexOf('.') + 1);
    }

    @Override
    public String toString() {
        return subject + " " + kind.predicate;
    }
}
