package io.millrace.compat;

/**
 * A processor of either API. It exists for the compiler's choice among overloads.
 *
 * <p>Beside a method that takes the present {@code ProcessorSupplier}, one that takes the old makes calls such as
 * {@code process(() -> record -> {})} ambiguous. So each such method comes in two forms. One takes a supplier of this
 * type, which loses to the present method whenever both fit, and serves old sources. The other has the old signature
 * and serves old binaries; {@link BinaryOnly} hides it from the compiler.
 */
public interface AnyProcessor<K, V> {}
