#pragma once

#include "tests/support/support.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

/// One small mesh, as each format holds it.
namespace tessera::test::samples {

using Numbers = std::vector<double>;

template <class T>
std::string stored(const Numbers& values, bool big = false)
{
    std::string bytes;
    for (const double value : values) {
        std::string one = test::bytesOf<T>({static_cast<T>(value)});
        if (big)
            std::ranges::reverse(one);
        bytes += one;
    }
    return bytes;
}

// Most files hold the triangles ABC and ACD of these points.
inline const Numbers corners{0, 0, 1, 2, 0, 1, 2, 3, 1.5, 0, 3, 1};
inline const Numbers twoTriangles{0, 0, 1, 2, 0, 1, 2, 3, 1.5, 0, 0, 1, 2, 3, 1.5, 0, 3, 1};
inline const std::string cornerLines = "0 0 1\n2 0 1\n2 3 1.5\n0 3 1\n";
inline const std::string objCorners = "v 0 0 1\nv 2 0 1\nv 2 3 1.5\nv 0 3 1\n";
inline const std::string textOff = "OFF\n4 2 0\n" + cornerLines + "3 0 1 2\n3 0 2 3\n";
inline const std::string textStl =
    "solid a\nfacet normal 0 0 1\nouter loop\nvertex 0 0 1\nvertex 2 0 1\nvertex 2 3 1.5\n"
    "endloop\nendfacet\nfacet normal nan nan nan\nouter loop\nvertex 0 0 1\nvertex 2 3 1.5\nvertex 0 3 1\n"
    "endloop\nendfacet\nendsolid";
inline const std::string textGmsh2 =
    "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$Nodes\n4\n7 0 0 1\n2 2 0 1\n"
    "900000000 2 3 1.5\n4 0 3 1\n$EndNodes\n$Elements\n5\n1 8 2 1 1 7 2 4\n2 2 2 1 1 7 2 900000000\n"
    "3 2 2 5 1 2 7 900000000\n4 2 0 7 900000000 4\n5 15 2 1 1 7\n$EndElements";
inline const std::string textGmsh4 =
    "$MeshFormat\n4.1 0 8\n$EndMeshFormat\n$Comments\n$Nodes\n$EndComments\n"
    "$Nodes\n2 4 2 90\n1 1 1 2\n90\n7\n2 3 1.5 0.25\n0 0 1 0.5\n2 1 0 2\n2\n4\n2 0 1\n0 3 1\n$EndNodes\n"
    "$Elements\n2 2 1 2\n1 1 1 1\n1 7 2\n2 1 3 1\n2 7 2 90 4\n$EndElements";
inline const std::string textMedit =
    "MeshVersionFormatted 2\n# note\nDimension\n3\nVertices 4\n0 0 1 0\n2 0 1 0\n"
    "2 3 1.5D+00 0\n0 3 1 0\nEdges 1\n1 2 0\nCorners 1 1\nTetrahedra 0\nTriangles\n2\n1 2 3 7\n1 3 4 7\n";

inline std::string vtk(const std::string& format, const std::string& kind, const std::string& rest)
{
    return "# vtk DataFile Version 4.2\n\n" + format + "\nDATASET " + kind + "\n" + rest;
}

inline std::string textGrid(const std::string& cells)
{
    return vtk("ASCII", "UNSTRUCTURED_GRID", "POINTS 4 float\n" + cornerLines + cells);
}

inline std::string plyHeader(const std::string& format)
{
    return "ply\nformat " + format +
           " 1.0\ncomment element face 9\nelement vertex 4\nproperty uchar red\n"
           "property double x\nproperty float64 y\nproperty double z\nelement face 1\n"
           "property list uchar float texcoord\nproperty list uint8 int vertex_indices\nend_header\n";
}

inline const std::string textPly =
    plyHeader("ascii") + "9 0 0 1\n9 2 0 1\n9 2 3 1.5\n9 0 3 1\n1 0.5 4 0 1 2 3\n";

inline std::string binaryPly(bool big)
{
    std::string bytes = plyHeader(big ? "binary_big_endian" : "binary_little_endian");
    for (int k = 0; k < 12; k += 3)
        bytes += '\n' + stored<double>({corners[k], corners[k + 1], corners[k + 2]}, big);
    return bytes + '\1' + stored<float>({0.5}, big) + '\4' + stored<int>({0, 1, 2, 3}, big);
}

inline std::string binaryStl(double declared = 2, const Numbers& x = twoTriangles)
{
    std::string bytes = fmt::format("{:80}", "solid facet normal") + stored<unsigned>({declared});
    for (auto next = x.begin(); next != x.end(); next += 9)
        bytes += stored<float>({NAN, 0, 0}) + stored<float>({next, next + 9}) + "ab";
    return bytes;
}

inline std::string binaryGmsh2(bool big)
{
    std::string bytes = "$MeshFormat\n2.2 1 8\n" + stored<int>({1}, big) + "\n$EndMeshFormat\n$Nodes\n4\n";
    for (int k = 0; k < 12; k += 3)
        bytes +=
            stored<int>({10.0 + k}, big) + stored<double>({corners[k], corners[k + 1], corners[k + 2]}, big);
    return bytes + "\n$EndNodes\n$Elements\n3\n" + stored<int>({8, 1, 0, 1, 10, 13, 16}, big) +
           stored<int>({2, 2, 1, 2, 5, 10, 13, 16, 3, 5, 10, 16, 19}, big) + "\n$EndElements";
}

template <class Size>
std::string binaryGmsh4(bool big)
{
    return fmt::format("$MeshFormat\n4.1 1 {}\n", sizeof(Size)) + stored<int>({1}, big) +
           "\n$EndMeshFormat\n$Nodes\n" + stored<Size>({1, 4, 3, 40}, big) + stored<int>({2, 1, 0}, big) +
           stored<Size>({4, 40, 3, 10, 5}, big) + stored<double>(corners, big) + "\n$EndNodes\n$Elements\n" +
           stored<Size>({1, 2, 1, 2}, big) + stored<int>({2, 1, 2}, big) +
           stored<Size>({2, 1, 40, 3, 10, 2, 40, 10, 5}, big) + "\n$EndElements";
}

inline const std::string textGmsh40 =
    "$MeshFormat\n4 0 8\n$EndMeshFormat\n$Nodes\n2 4\n5 1 1 2\n90 2 3 1.5 0.25\n7 0 0 1 0.5\n6 2 0 2\n2 2 0 "
    "1\n"
    "4 0 3 1\n$EndNodes\n$Elements\n2 2\n5 1 1 1\n1 7 2\n6 2 3 1\n2 7 2 90 4\n$EndElements";

inline std::string binaryGmsh40()
{
    std::string bytes = "$MeshFormat\n4.0 1 8\n" + stored<int>({1}) + "\n$EndMeshFormat\n$Nodes\n" +
                        stored<std::uint64_t>({1, 4}) + stored<int>({9, 2, 0}) + stored<std::uint64_t>({4});
    for (int k = 0; k < 12; k += 3)
        bytes += stored<int>({10.0 + k}) + stored<double>({corners[k], corners[k + 1], corners[k + 2]});
    return bytes + "\n$EndNodes\n$Elements\n" + stored<std::uint64_t>({1, 1}) + stored<int>({9, 2, 3}) +
           stored<std::uint64_t>({1}) + stored<int>({1, 10, 13, 16, 19}) + "\n$EndElements";
}

inline std::string xmlArray(const char* name, const std::string& numbers)
{
    return fmt::format("<DataArray type='Float64' Name='{}' format='ascii'>{}</DataArray>\n", name, numbers);
}

inline std::string xmlFile(const char* kind, const std::string& pieces, const char* attributes = "")
{
    return fmt::format("<?xml version='1.0'?>\n<VTKFile type='{0}'>\n<{0} {1}>\n{2}</{0}>\n</VTKFile>", kind,
                       attributes, pieces);
}

inline std::string trianglePiece(const char* points, const std::string& more = "")
{
    return "<Piece NumberOfPoints='3' NumberOfCells='1'>\n<Points>" + xmlArray("Points", points) +
           "</Points>\n<Cells>" + xmlArray("connectivity", "0 1 2") + xmlArray("offsets", "3") +
           xmlArray("types", "5") + "</Cells>" + more + "</Piece>\n";
}

inline const std::string twoPieces =
    trianglePiece("0 0 1 2 0 1 2 3 1.5") + trianglePiece("0 0 1 2 3 1.5 0 3 1");
inline const std::string textVtu = xmlFile("UnstructuredGrid", twoPieces);

// A quadrangle whose corners are floats, in one compressed block.
inline std::string compressedVtu(const std::string& compressor, const std::string& block)
{
    return fmt::format(
        "<VTKFile type='UnstructuredGrid' compressor='vtk{}DataCompressor'><UnstructuredGrid>"
        "<Piece NumberOfPoints='4' NumberOfCells='1'><Points><DataArray type='Float32' "
        "format='binary'>{}</DataArray></Points><Cells>{}{}{}</Cells></Piece></UnstructuredGrid></VTKFile>",
        compressor, block, xmlArray("connectivity", "0 1 2 3"), xmlArray("offsets", "4"),
        xmlArray("types", "9"));
}

// One way to store the arrays of a .vtu file.
struct Storage {
    bool appended = false;
    bool raw = false;
    bool wide = false;
    bool big = false;
    bool zlib = false;

    std::string encoded(const std::string& bytes) const
    {
        return raw ? bytes : QByteArray::fromStdString(bytes).toBase64().toStdString();
    }

    std::string header(const Numbers& numbers) const
    {
        return wide ? stored<std::uint64_t>(numbers, big) : stored<std::uint32_t>(numbers, big);
    }

    // Blocks have 32 bytes, so that one array has several full ones, and another a part of one.
    std::string array(const std::string& bytes) const
    {
        if (!zlib)
            return encoded(header({static_cast<double>(bytes.size())}) + bytes);
        Numbers sizes{std::ceil(static_cast<double>(bytes.size()) / 32), 32,
                      static_cast<double>(bytes.size() % 32)};
        std::string blocks;
        for (std::size_t start = 0; start < bytes.size(); start += 32) {
            const QByteArray block = qCompress(QByteArray::fromStdString(bytes.substr(start, 32)));
            blocks += block.mid(4).toStdString(); // Qt puts the length first
            sizes.push_back(static_cast<double>(block.size() - 4));
        }
        return encoded(header(sizes)) + encoded(blocks);
    }

    std::string file() const
    {
        std::string rest;
        const auto element = [&](const char* name, const char* type, const std::string& bytes) {
            const std::string start = fmt::format("<DataArray type='{}' Name='{}' ", type, name);
            if (!appended)
                return start + "format='binary'>\n  " + array(bytes) + "\n</DataArray>\n";
            const std::size_t offset = rest.size();
            rest += array(bytes);
            return start + fmt::format("format='appended' offset='{}'/>\n", offset);
        };
        std::string text = fmt::format(
            "<VTKFile type='UnstructuredGrid' byte_order='{}Endian' header_type='UInt{}' {}>\n"
            "<UnstructuredGrid><Piece NumberOfPoints='4' NumberOfCells='2'>\n",
            big ? "Big" : "Little", wide ? 64 : 32, zlib ? "compressor='vtkZLibDataCompressor'" : "");
        text += "<Points>" + element("Points", "Float64", stored<double>(corners, big)) + "</Points><Cells>";
        text += element("types", "UInt8", "\5\5");
        text += element("offsets", "Int32", stored<int>({3, 6}, big));
        text += element("connectivity", "Int64", stored<std::int64_t>({0, 1, 2, 0, 2, 3}, big));
        text += "</Cells></Piece></UnstructuredGrid>\n";
        if (appended)
            text += fmt::format("<AppendedData encoding='{}'>\n _{}\n</AppendedData>", raw ? "raw" : "base64",
                                rest);
        return text + "</VTKFile>";
    }
};

inline std::string edited(std::string text, const std::string& from, const std::string& to)
{
    return text.replace(text.find(from), from.size(), to);
}

} // namespace tessera::test::samples
