package io.millrace.check;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.Writer;
import java.lang.reflect.InvocationTargetException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Compiles a class against one version of a library and links it against another. The JVM is the oracle. */
class LinkerTest {
    @TempDir
    Path directory;

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            class A { public static int f() { return 1; } } | class A { public static long f() { return 1; } } | | A.f(); | A.f(): int is missing
            class A { public int x; } | class A {} | | new A().x++; | A.x: int is missing
            class A { public A(int i) {} } | class A extends java.util.ArrayList<A> {} | | new A(1); | A(int) is missing
            class A { public static void f() {} } | class A {} | | Runnable r = A::f; | A.f(): void is missing
            class A { protected void f() {} } | class A {} | extends A | f(); | User.f(): void is missing
            class A { public void f() {} } | class A { public static void f() {} } | | new A().f(); | between static and not
            class A { public void f() {} } | class A { protected void f() {} } | | new A().f(); | A.f(): void is not accessible
            class A { public static void f() {} } | interface A { static void f() {} } | | A.f(); | between class and interface
            class A {} | final class A {} | extends A | | A is final
            class A {} | class A { public final void run() {} } | extends A | | A.run(): void is final
            interface A { default void f() {} } | interface A { void f(); } | implements A | f(); | A.f(): void is abstract
            interface A { void f(); default void g() {} } | interface A { default void f() {} void g(); } | | A a = () -> {}; a.g(); | A.g(): void is abstract
            class A {} | class B {} | | Object type = A[].class; | A is missing
            class A { public int size() { return 0; } } | class A extends java.util.ArrayList<A> {} | | new A().size(); |
            class A { public void f() {} } | class A { protected void f() {} } | extends A | f(); |
            interface A { void f(); } | interface A { void f(); default void g() {} boolean equals(Object o); } | | A a = () -> {}; a.f(); |
            interface A {} | interface A extends java.util.Iterator<A> { default boolean hasNext() { return true; } default A next() { return this; } } | implements A | |
            """)
    void agreesWithTheJvm(String before, String after, String heritage, String body, String expected) throws Exception {
        String library = "package org.apache.kafka.streams; public ";
        Path first = Samples.compile(directory.resolve("first.jar"), List.of(directory), library + before);
        Path second = Samples.compile(directory.resolve("second.jar"), List.of(directory), library + after);
        String source = "import org.apache.kafka.streams.A; public class User %s { public void run() { %s } }"
                .formatted(Objects.toString(heritage, ""), Objects.toString(body, ""));
        Path user = Samples.compile(directory.resolve("user.jar"), List.of(first), source);

        try (var reader = new JarReader(new Report(new PrintWriter(Writer.nullWriter())))) {
            List<ClassFile> own = reader.read(user).get(0).otherClasses();
            var path = new ClassPath(List.of(own, reader.read(second).get(0).otherClasses()));
            Set<Fault> faults = new Linker(path, own.get(0).parse(0)).faults();
            if (expected == null) {
                assertThat(faults).isEmpty();
            } else {
                assertThat(faults).singleElement().asString().contains(expected);
            }
        }
        assertThat(runs(user, first)).isTrue();
        assertThat(runs(user, second)).isEqualTo(expected == null);
    }

    private static boolean runs(Path user, Path library) throws Exception {
        try (var loader = new URLClassLoader(
                new URL[] {user.toUri().toURL(), library.toUri().toURL()}, null)) {
            Class<?> type = loader.loadClass("User");
            type.getMethod("run").invoke(type.getConstructor().newInstance());
            return true;
        } catch (InvocationTargetException e) {
            assertThat(e).hasCauseInstanceOf(LinkageError.class);
            return false;
        } catch (LinkageError e) {
            return false;
        }
    }
}
