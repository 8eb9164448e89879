from guidang_shared.processor import prefer_avx2

prefer_avx2()
